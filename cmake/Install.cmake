# What `cmake --install` installs. Rafter finds its own parts from where its program is, so the layout under the prefix
# is fixed, and the tree can be moved.
set_target_properties(rafter ${RAFTER_HELPERS} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS rafter DESTINATION bin)
install(TARGETS ${RAFTER_HELPERS} DESTINATION libexec/rafter)
install(FILES hwdb/target.schema.json DESTINATION share/rafter)
install(DIRECTORY cmake/package/ DESTINATION share/cmake/Rafter OPTIONAL)
install(DIRECTORY docs examples DESTINATION share/doc/rafter USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md DESTINATION share/doc/rafter OPTIONAL)

# Installs what Rafter prints for these arguments. It runs at install time, so building the program alone is enough.
function(install_printed folder name)
  set(file ${PROJECT_BINARY_DIR}/printed-${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:rafter>\" ${ARGN} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
  install(CODE "file(REMOVE \"${file}\")")
endfunction()

install_printed(share/man/man1 rafter.1 manual)
install_printed(share/bash-completion/completions rafter "completion bash")
install_printed(share/zsh/site-functions _rafter "completion zsh")
install_printed(share/fish/vendor_completions.d rafter.fish "completion fish")
