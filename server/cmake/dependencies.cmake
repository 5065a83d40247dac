# Finding the libraries that Orrery uses, and leaving out a program whose own are missing.

# For a library that ships no CMake package. Leave out LIBRARY if it is header-only.
function(orrery_find_library target)
  cmake_parse_arguments(arg "" "HEADER;LIBRARY" "" ${ARGN})
  add_library(${target} INTERFACE IMPORTED ${import_scope})
  find_path(${target}_INCLUDE_DIR ${arg_HEADER} REQUIRED)
  target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
  if(arg_LIBRARY)
    find_library(${target}_LIBRARY ${arg_LIBRARY} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${target}_LIBRARY})
  endif()
endfunction()

# Says that PROGRAM cannot be built for want of LIBRARY. That is a warning if its SWITCH is AUTO,
# and an error if it is ON.
function(orrery_leave_out program switch library)
  if(${switch} STREQUAL AUTO)
    message(WARNING "${program} is left out, because ${library} is missing. "
                    "Install that, or set ${switch}=OFF to silence this.")
  else()
    message(FATAL_ERROR "${program} needs ${library}. Install that, or set ${switch}=OFF.")
  endif()
endfunction()
