"""Writes the extension module's source from the C headers, so that nothing is declared twice.

usage: generate.py OUTPUT HEADER...
"""

import re
import sys
from pathlib import Path

from cffi import FFI

BEYOND_CFFI = [
    r"/\*.*?\*/",
    r"^#ifdef __cplusplus$.*?^#endif$",
    r"^#(?!define \w+ \d)[^\n]*",
    r"^static inline .*?^\}$",
    r"\bR[ST]_CHECKED\b",
]

FROM_LIBC = """
FILE *open_memstream(char **bytes, size_t *count);
int ferror(FILE *stream);
int fclose(FILE *stream);
void free(void *memory);
"""

# Each is defined in Python, by ffi.def_extern.
CALLBACKS = """
extern "Python" {
    void on_message(void *, rt_severity, const char *);
    double on_candidate(rs_array, rs_array, void *);
    bool on_multiply(void *, double *, const double *, const double *, size_t, size_t, size_t,
                     size_t, size_t);
    bool on_gradients(void *, double *, double *, const rt_batch *);
    bool on_terms(void *, double *, const rt_batch *);
    double on_combine(void *, const double *);
    rt_status on_all_reduce(void *, void *, size_t, rt_reduction);
    rt_status on_reduce_scatter(void *, void *, size_t, const size_t *, rt_reduction);
    rt_status on_all_gather(void *, void *, const void *, const size_t *);
    rt_status on_exchange(void *, void *, const size_t *, const void *, const size_t *);
    void on_abort(void *, rt_status, const char *);
}
"""


# A build without CUDA lacks these, so it links them weakly. No call gets past rt_gpu_check.
ON_GPU = r"\b(rs_cuda_\w+)\("


def declarations(header: str) -> str:
    text = Path(header).read_text()
    for pattern in BEYOND_CFFI:
        text = re.sub(pattern, "", text, flags=re.DOTALL | re.MULTILINE)
    return text


def main(output: str, *headers: str) -> None:
    ffi = FFI()
    declared = "".join(map(declarations, headers))
    ffi.cdef(declared + FROM_LIBC + CALLBACKS)
    includes = "".join(f'#include "{path}"\n' for path in headers)
    weak = "".join(f"#pragma weak {name}\n" for name in re.findall(ON_GPU, declared))
    ffi.set_source("reprotree._native", f"{includes}#ifndef RT_WITH_CUDA\n{weak}#endif\n")
    ffi.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
