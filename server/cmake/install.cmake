# What `cmake --install` gives: the programs, the libraries with their headers, and the CMake package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The other projects' library files that linking a target takes. Header-only ones have none, so a
# user of the package does not need them.
function(orrery_library_files target result)
  get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  set(files "")
  if(imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
    get_property(files TARGET ${target} PROPERTY LOCATION)
  endif()
  list(TRANSFORM links REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  foreach(link IN LISTS links)
    if(TARGET ${link})
      orrery_library_files(${link} further)
      list(APPEND files ${further})
    elseif(NOT link MATCHES "^(-|::@)")
      list(APPEND files ${link})
    endif()
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Installs orrery_NAME as orrery::NAME. The other arguments are the layers that it links.
function(orrery_install_library name)
  set(target orrery_${name})
  get_property(includes TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  install(DIRECTORY ${includes}/ TYPE INCLUDE)
  list(TRANSFORM links REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>")
  foreach(layer IN LISTS ARGN)
    list(APPEND links "$<INSTALL_INTERFACE:${layer}>")
  endforeach()
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${includes}>"
    INTERFACE_LINK_LIBRARIES "${links}")
  install(TARGETS ${target} EXPORT orrery INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# The package's file finds each of these libraries by name, on the user's machine.
set(static_libraries protocol client)
if(TARGET orrery_prediction)
  list(APPEND static_libraries ecs physics prediction)
endif()
if(ORRERY_SERVER)
  list(APPEND static_libraries navigation server)
endif()
set(library_lists "")
foreach(name IN LISTS static_libraries)
  orrery_library_files(orrery_${name} files)
  list(REMOVE_DUPLICATES files)
  list(TRANSFORM files REPLACE "^.*/lib([^/]+)\\.(a|so|lib|dylib)(\\.[0-9.]+)?$" "\\1")
  list(JOIN files " " files)
  string(APPEND library_lists "  _orrery_link(${name} ${files})\n")
endforeach()

orrery_install_library(protocol)
orrery_install_library(client orrery::protocol)
orrery_install_library(c)
if(TARGET orrery_prediction)
  orrery_install_library(ecs)
  orrery_install_library(physics orrery::ecs)
  orrery_install_library(prediction orrery::ecs orrery::physics)
endif()
if(ORRERY_SERVER)
  orrery_install_library(navigation orrery::ecs orrery::physics)
  orrery_install_library(server orrery::ecs orrery::physics orrery::navigation orrery::protocol)
elseif(ORRERY_PREDICTORS)
  install(TARGETS skirmish_predictor)
endif()
install(TARGETS ${programs})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
configure_file(${CMAKE_CURRENT_LIST_DIR}/orrery-config.cmake.in package/orrery-config.cmake @ONLY)
write_basic_package_version_file(package/orrery-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT orrery NAMESPACE orrery:: FILE orrery-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/package/orrery-config.cmake
              ${PROJECT_BINARY_DIR}/package/orrery-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/embed_scenes.cmake
              ${CMAKE_CURRENT_LIST_DIR}/precompile.cmake
        DESTINATION ${package_folder})
if(TARGET orrery_prediction)
  # A predictor in WebAssembly is compiled from these.
  foreach(folder IN ITEMS ecs clients/prediction clients/library/include)
    install(DIRECTORY ${folder}/ DESTINATION ${package_folder}/sources/${folder} PATTERN CMakeLists.txt EXCLUDE)
  endforeach()
endif()
install(FILES protocol/orrery.fbs DESTINATION ${CMAKE_INSTALL_DATADIR}/orrery)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN build EXCLUDE)

include(${CMAKE_CURRENT_LIST_DIR}/cpack.cmake)
