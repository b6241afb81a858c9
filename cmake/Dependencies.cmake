# Finds the libraries that Rafter links. Defines PkgConfig::isl, ::yaml, ::jansson and ::hwloc, the targets
# rafter_csv, rafter_llvm, rafter_libclang and perhaps rafter_clang_cpp, and RAFTER_CLANG, the compiler that matches them.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
add_library(rafter_csv INTERFACE)
target_include_directories(rafter_csv SYSTEM INTERFACE ${CSV_INCLUDE_DIR})
target_link_libraries(rafter_csv INTERFACE ${CSV_LIBRARY})

set(llvm_configs llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config)
if(NOT "$ENV{RAFTER_LLVM}" STREQUAL "")
  set(llvm_configs llvm-config-$ENV{RAFTER_LLVM})
endif()
find_program(LLVM_CONFIG NAMES ${llvm_configs} REQUIRED DOC "llvm-config of the LLVM to build against, 19 or newer")
foreach(query version includedir libdir bindir)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query} OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" RAFTER_LLVM_MAJOR "${llvm_version}")
if(RAFTER_LLVM_MAJOR LESS 19)
  message(FATAL_ERROR "LLVM ${llvm_version} is too old: install LLVM 19 or newer, or set -DLLVM_CONFIG=PATH")
endif()

find_program(RAFTER_CLANG NAMES clang HINTS ${llvm_bindir} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(llvm_library NAMES LLVM-${RAFTER_LLVM_MAJOR} LLVM HINTS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(clang_library NAMES clang HINTS ${llvm_libdir} NO_DEFAULT_PATH NO_CACHE REQUIRED)

add_library(rafter_llvm INTERFACE)
target_include_directories(rafter_llvm SYSTEM INTERFACE ${llvm_includedir})
# The C++ runtime supplies the demangler.
target_link_libraries(rafter_llvm INTERFACE ${llvm_library} stdc++)
add_library(rafter_libclang INTERFACE)
target_include_directories(rafter_libclang SYSTEM INTERFACE ${llvm_includedir})
target_link_libraries(rafter_libclang INTERFACE ${clang_library})

# Clang's C++ library only saves time. Its interface changes, so it is used in the versions that were tried.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" llvm_release "${llvm_version}")
find_library(clang_cpp_library NAMES libclang-cpp.so.${llvm_release} clang-cpp HINTS ${llvm_libdir} NO_DEFAULT_PATH
             NO_CACHE)
if(clang_cpp_library AND EXISTS ${llvm_includedir}/clang/Tooling/Tooling.h AND RAFTER_LLVM_MAJOR MATCHES "^(19|22)$")
  add_library(rafter_clang_cpp INTERFACE)
  target_compile_features(rafter_clang_cpp INTERFACE cxx_std_17)
  target_compile_options(rafter_clang_cpp INTERFACE -fno-rtti -fno-exceptions -fno-sanitize=all)
  target_compile_definitions(rafter_clang_cpp INTERFACE NDEBUG)
  target_link_libraries(rafter_clang_cpp INTERFACE ${clang_cpp_library} rafter_llvm)
endif()
