# Every tests/<area>/test_<name>.c is one cmocka program, run from the project's root.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(rafter_test_support STATIC ${support})
target_link_libraries(rafter_test_support PUBLIC rafter_models $<TARGET_NAME_IF_EXISTS:rafter_hwdb>
                      $<TARGET_NAME_IF_EXISTS:rafter_analyzer> PkgConfig::cmocka)
get_filename_component(llvm_programs "${RAFTER_CLANG}" DIRECTORY)
find_program(RAFTER_TEST_FLANG NAMES flang-new flang HINTS ${llvm_programs} NO_DEFAULT_PATH)
target_compile_definitions(rafter_test_support PUBLIC RAFTER_BINARY="${PROJECT_BINARY_DIR}/rafter"
                           RAFTER_TEST_CLANG="${RAFTER_CLANG}" RAFTER_TEST_FLANG="${RAFTER_TEST_FLANG}")

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(program ${programs})
  string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "\\1_\\2" name ${program})
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE rafter_test_support)
  add_dependencies(${name} rafter)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

find_path(RAFTER_TEST_KOKKOS Kokkos_Core.hpp PATH_SUFFIXES trilinos kokkos)
find_path(RAFTER_TEST_EIGEN Eigen/Dense PATH_SUFFIXES eigen3)
target_compile_definitions(frontend_libraries PRIVATE RAFTER_TEST_KOKKOS="${RAFTER_TEST_KOKKOS}"
                           RAFTER_TEST_EIGEN="${RAFTER_TEST_EIGEN}")

# Every fuzz/fuzz_<name>.c is a target for libFuzzer. Other builds only compile it, so that it cannot go stale.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(fuzzer ${fuzzers})
  get_filename_component(name ${fuzzer} NAME_WE)
  if(RAFTER_FUZZ)
    add_executable(${name} ${fuzzer})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${fuzzer})
  endif()
  target_link_libraries(${name} PRIVATE rafter_test_support)
endforeach()

# Every header compiles alone, and all of them compile together, so no two define the same name.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/models/*.h
     ${PROJECT_SOURCE_DIR}/hwdb/*.h ${PROJECT_SOURCE_DIR}/analyzer/*.h)
list(FILTER headers EXCLUDE REGEX /stand_ins/) # included by the analysed code, not by Rafter
add_library(rafter_headers OBJECT)
target_link_libraries(rafter_headers PRIVATE rafter_llvm PkgConfig::isl PkgConfig::yaml PkgConfig::jansson PkgConfig::hwloc)
function(compile_headers name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  string(CONCAT text ${lines})
  file(CONFIGURE OUTPUT headers/${name}.c CONTENT "${text}")
  target_sources(rafter_headers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${name}.c)
endfunction()
foreach(header ${headers})
  compile_headers(${header} ${header})
endforeach()
compile_headers(all ${headers})
