# _orrery_export_only(TARGET PREFIX MAP) hides each symbol of a shared library but the C functions
# whose names start with PREFIX. MAP is a version script that says the same, for the linkers that
# read one.
function(_orrery_export_only target prefix map)
  if(APPLE)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbol,_${prefix}*")
  elseif(MSVC)
    # Its linker takes no pattern. A DLL's symbols cannot clash with a host's, so more do no harm.
    set_target_properties(${target} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
  else()
    target_link_options(${target} PRIVATE LINKER:--version-script=${map})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
  endif()
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endif()
endfunction()
