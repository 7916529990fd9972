from rotinv.cli import main

main()
