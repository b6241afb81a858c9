# Run by CPack on the staged tree, to make it as Debian expects.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
execute_process(COMMAND gzip --best --no-name ${share}/man/man1/rafter.1 COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(RENAME ${share}/doc/rafter/LICENSE ${share}/doc/rafter/copyright)

# Debian's LLVM libraries are on the system's search path.
file(GLOB programs ${share}/../bin/rafter ${share}/../libexec/rafter/*)
foreach(program ${programs})
  file(RPATH_REMOVE FILE ${program})
endforeach()
