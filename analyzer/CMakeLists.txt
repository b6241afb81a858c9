file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$|/frontend/indexer/|/runtime/")
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} report/html/*.js)
set(assets report/html/page.html report/html/report.css ${scripts} verify/runtime/recorder.c
           verify/runtime/protocol.h record/runtime/tallier.c record/runtime/tallies.h)
list(APPEND assets frontend/clang/stand_ins/rafter_prelude.hpp frontend/clang/stand_ins/rafter_markers.hpp
     frontend/clang/stand_ins/execution frontend/clang/stand_ins/Kokkos_Core.hpp
     frontend/clang/stand_ins/rafter_opencl.h)
file(GLOB cuda_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} frontend/clang/stand_ins/cuda/*.hpp)
list(APPEND assets ${cuda_headers})
list(TRANSFORM assets PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)
add_custom_command(OUTPUT assets.c COMMAND ${CMAKE_COMMAND} "-DFILES=${assets}" -DOUTPUT=assets.c -P ${embed}
                   DEPENDS ${assets} ${embed} VERBATIM)
add_library(rafter_analyzer STATIC ${sources} assets.c)
target_link_libraries(rafter_analyzer PUBLIC rafter_models $<TARGET_NAME_IF_EXISTS:rafter_hwdb> rafter_llvm
                      PkgConfig::jansson PkgConfig::yaml rafter_csv)
target_compile_definitions(rafter_analyzer PRIVATE RAFTER_VERSION="${PROJECT_VERSION}" RAFTER_CLANG="${RAFTER_CLANG}")

add_executable(rafter cli/main.c)
target_link_libraries(rafter PRIVATE rafter_analyzer)
set_target_properties(rafter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Clang and libclang run in helpers, which Rafter looks for beside itself and in ../libexec/rafter. Each is a program,
# and a module that stands in for it in a forked process (system/process.h).
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
file(GLOB indexer_sources CONFIGURE_DEPENDS frontend/indexer/*.c ../models/base/*.c)
list(FILTER indexer_sources EXCLUDE REGEX "/main\\.c$")
add_library(rafter_indexer STATIC ${indexer_sources} frontend/source/syntax.c frontend/source/index_format.c)
set_target_properties(rafter_indexer PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(rafter_indexer PUBLIC rafter_libclang m)
macro(add_helper name source)
  add_library(${name}-main OBJECT ${source})
  target_link_libraries(${name}-main PUBLIC rafter_indexer ${ARGN})
  target_compile_definitions(${name}-main PRIVATE RAFTER_CLANG="${RAFTER_CLANG}")
  add_executable(${name})
  add_library(${name}-module MODULE)
  target_link_libraries(${name} PRIVATE ${name}-main)
  target_link_libraries(${name}-module PRIVATE ${name}-main)
  set_target_properties(${name}-module PROPERTIES OUTPUT_NAME ${name})
  list(APPEND helpers ${name} ${name}-module)
endmacro()
add_helper(rafter-index frontend/indexer/main.c)
if(TARGET rafter_clang_cpp)
  add_helper(rafter-compile frontend/compiler/main.cpp rafter_clang_cpp)
endif()
set_target_properties(${helpers} PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(rafter_analyzer ${helpers})
set(RAFTER_HELPERS ${helpers} PARENT_SCOPE)
unset(CMAKE_POSITION_INDEPENDENT_CODE)

# `verify` and `record` compile their runtimes for each run, from embedded text. This target is for warnings and lint.
add_library(rafter_recorder OBJECT verify/runtime/recorder.c record/runtime/tallier.c)
target_include_directories(rafter_recorder PRIVATE verify/runtime)
