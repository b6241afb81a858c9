/* clang.h: C and C++, through the Clang that matches the linked LLVM, with an index from libclang. */
#pragma once

#include "analyzer/frontend/driver/driver.h"

extern const Driver clang_c_driver, clang_cpp_driver, clang_cuda_driver, clang_hip_driver, clang_opencl_driver;

const char *clang_program(void);
