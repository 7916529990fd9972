"""What is known of each source: its credit, its terms and its publisher's files."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PublishedFile:
    name: str
    urls: tuple[str, ...]
    #: "algorithm:hex"
    checksum: str
    #: What the file is called once it is unpacked.
    unpacked: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    title: str
    credit: str
    redistributable: bool
    files: tuple[PublishedFile, ...] = ()
    #: The number of images in the published data.
    count: int | None = None
    #: `Collection.content_hash` of the published data, where we know it.
    content_hash: str | None = None


def _mnist_file(stem: str, md5: str) -> PublishedFile:
    hosts = ("https://ossci-datasets.s3.amazonaws.com", "https://storage.googleapis.com/cvdf-datasets")
    urls = tuple(f"{host}/mnist/{stem}.gz" for host in hosts)
    return PublishedFile(f"{stem}.gz", urls, f"md5:{md5}", (stem, stem.replace("-idx", ".idx")))


def _cell_archive(kind: str, sha256: str) -> PublishedFile:
    url = f"https://www.cs.uoi.gr/~marina/SIPAKMED/im_{kind}.7z"
    return PublishedFile(f"im_{kind}.7z", (url,), f"sha256:{sha256}", (f"im_{kind}",))


_MNIST_CREDIT = "MNIST by LeCun, Cortes and Burges, CC BY-SA 3.0."
_MNIST_MD5 = {
    "train-images-idx3-ubyte": "f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "train-labels-idx1-ubyte": "d53e105ee54ea40749a09fcbcd1e9432",
    "t10k-images-idx3-ubyte": "9fb629c4189551a2d022fa330f9573f3",
    "t10k-labels-idx1-ubyte": "ec29112dd5afa0611ce80d1b7f02629c",
}
_MNIST_FILES = tuple(_mnist_file(stem, md5) for stem, md5 in _MNIST_MD5.items())
_CELL_SHA256 = {
    "Dyskeratotic": "a8768bc03c9e814063ff946b7ef7548067e16b760168267d2b12e95a66955cce",
    "Koilocytotic": "653578e878e3cc63a8510cd7ec26d918637d9881e913e29a5bb205d0d9cfb70d",
    "Metaplastic": "97f1badc5f606f127d2af0d18a008ebd41a2b60f44785cb332a6eaa33004d2af",
    "Parabasal": "13e9c29f016a5b83731e038cfe518671a7815df28836dee706acba6ecd2369a8",
    "Superficial-Intermediate": "3b73e406df14d60b1bd9c8ac3b01b594e70bb51ba32fb080141fc6a7f489a599",
}
CELL_CLASSES = list(_CELL_SHA256)
_CIFAR_FILE = PublishedFile(
    "cifar-10-binary.tar.gz",
    ("https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz",),
    "sha256:c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
    ("cifar-10-batches-bin", "cifar-10-binary/cifar-10-batches-bin", "cifar-10-binary.tar"),
)
_WAFER_FILE = PublishedFile(
    "Wafer_Map_Datasets.npz",
    (
        "https://drive.usercontent.google.com/download"
        "?id=1M59pX-lPqL9APBIbp2AKQRTvngeUK8Va&export=download&confirm=t",
    ),
    "sha256:a19e791c85ccd5051c080169a3d2b17902a42545cf749e9869f6c96312bcdc69",
)

SOURCES = {
    "mnist_sample": Source("MNIST sample", _MNIST_CREDIT, True, _MNIST_FILES, count=70_000),
    "mnist": Source(
        "MNIST",
        _MNIST_CREDIT,
        True,
        _MNIST_FILES,
        count=70_000,
        content_hash="b3fe36794a3a345d09632e9d79f122d61ca91a07e5a22f8536973655bacf2a78",
    ),
    "cifar10": Source(
        "CIFAR-10",
        'CIFAR-10 by Krizhevsky, "Learning multiple layers of features from tiny images", 2009.',
        redistributable=True,
        files=(_CIFAR_FILE,),
        count=60_000,
        content_hash="679a0a54bc26fa5425a8717c376404f30e2982dcca8ebd67a5e0ea32155044bf",
    ),
    "mixedwm38": Source(
        "MixedWM38",
        "MixedWM38 by Wang, Xu, Yang, Zhang and Li, IEEE Transactions on Semiconductor Manufacturing, 2020, "
        "doi:10.1109/TSM.2020.3020985. For research use.",
        redistributable=False,
        files=(_WAFER_FILE,),
        count=38_015,
    ),
    "sipakmed": Source(
        "SIPaKMeD",
        "SIPaKMeD by Plissiti et al., IEEE ICIP 2018. For experimental use.",
        redistributable=False,
        files=tuple(_cell_archive(kind, sha256) for kind, sha256 in _CELL_SHA256.items()),
        count=4_049,
    ),
    "folder": Source("Your images", "", redistributable=True),
}
