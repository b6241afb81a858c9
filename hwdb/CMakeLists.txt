file(GLOB targets CONFIGURE_DEPENDS targets/*.yaml)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedTargets.cmake)
# Rewritten only when the list changes, so that removing a target also rebuilds.
file(CONFIGURE OUTPUT targets.txt CONTENT "${targets}")
add_custom_command(OUTPUT builtin.c
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=builtin.c -P ${embed}
                   DEPENDS ${targets} defaults.yaml ${embed} ${CMAKE_CURRENT_BINARY_DIR}/targets.txt
                   VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/probe/kernels\\.c$")
add_library(rafter_hwdb STATIC ${sources} builtin.c)
target_link_libraries(rafter_hwdb PUBLIC rafter_models PkgConfig::yaml PkgConfig::hwloc)

# The probe's loops, once for each instruction set. They are timed, so every build type compiles them alike.
function(add_probe_kernels name)
  add_library(rafter_kernels_${name} OBJECT probe/kernels.c)
  target_compile_definitions(rafter_kernels_${name} PRIVATE KERNELS=kernels_${name})
  target_compile_options(rafter_kernels_${name} PRIVATE -O2 -fno-sanitize=all -fno-math-errno -ffp-contract=fast
                         -falign-loops=64 ${ARGN})
  target_sources(rafter_hwdb PRIVATE $<TARGET_OBJECTS:rafter_kernels_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_probe_kernels(baseline -march=x86-64)
  add_probe_kernels(avx -march=x86-64 -mavx)
  add_probe_kernels(avx2 -march=x86-64-v3)
  add_probe_kernels(avx512 -march=x86-64-v4)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_probe_kernels(baseline -march=armv8-a)
endif()
