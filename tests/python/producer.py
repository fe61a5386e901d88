"""A DLPack producer in ctypes, which can say what no real one would, and notes what it is asked."""

import ctypes as c

CPU, CUDA, CUDA_PINNED, METAL = 1, 2, 3, 8
READ_ONLY, COPIED = 1, 2
_CODES = {"i": 0, "u": 1, "f": 2}


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("rank", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Unversioned(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("deleter", c.c_void_p)]


class Versioned(c.Structure):
    _fields_ = [
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", c.c_void_p),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


_Destructor = c.CFUNCTYPE(None, c.c_void_p)
_new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)


class Producer:
    """Describes a NumPy array, or memory like it at `address`. Its deleter is null."""

    def __init__(self, array, *, device=(CPU, 0), address=None, version=(1, 0), flags=0, **lies):
        self.array, self.place, self.version, self.flags = array, device, version, flags
        self.address = array.ctypes.data if address is None else address
        self.lies = lies
        self.requests = []
        self.kept = []
        self.destructor = None

    def call_when_released(self, function):
        self.destructor = _Destructor(lambda _: function())

    def __dlpack_device__(self):
        return self.place

    def __dlpack__(self, *, stream="none given", **options):
        if options and self.version is None:
            raise TypeError("__dlpack__() got an unexpected keyword argument 'max_version'")
        self.requests.append({"stream": stream, **options})
        array = self.array
        numbers = c.c_int64 * array.ndim
        fields = {
            "data": self.address,
            "device": self.place,
            "rank": array.ndim,
            "code": _CODES[array.dtype.kind],
            "bits": 8 * array.itemsize,
            "lanes": 1,
            "shape": numbers(*array.shape),
            "strides": numbers(*(stride // array.itemsize for stride in array.strides)),
        }
        tensor = Tensor(**fields | self.lies)
        if self.version is None:
            managed, name = Unversioned(tensor), b"dltensor"
        else:
            managed = Versioned(self.version, flags=self.flags, tensor=tensor)
            name = b"dltensor_versioned"
        self.kept += [fields, managed]
        return _new_capsule(c.addressof(managed), name, c.cast(self.destructor, c.c_void_p))
