# The Debian package that `cpack` makes. dpkg-shlibdeps finds the libraries; Clang is run, so it is named here.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rafter)
set(CPACK_PACKAGE_CONTACT "The Rafter authors" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
    "Rafter places every loop of C, C++ or Fortran code on the roofline of a CPU, GPU,
accelerator or microcontroller, without running it. It counts operations,
predicts the traffic at each level of memory, and says what limits the speed.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
    WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS clang-${RAFTER_LLVM_MAJOR})
# For <omp.h>. Each LLVM's package conflicts with the others', so it cannot be required.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libomp-${RAFTER_LLVM_MAJOR}-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS flang-${RAFTER_LLVM_MAJOR})
include(CPack)
