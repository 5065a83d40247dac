# The tarball and the .deb, which `./dev package` makes.
set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Headless simulation server for games and large simulations")
set(CPACK_PACKAGE_DESCRIPTION "The server, the viewer and the bots, with the libraries, headers and
CMake package for building a server or a client of your own.")
set(CPACK_PACKAGE_CONTACT "The Orrery authors")
set(CPACK_PACKAGE_FILE_NAME orrery-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, make")
set(CPACK_VERBATIM_VARIABLES ON)

# Whoever links the static libraries needs the development packages of those that they use.
file(STRINGS ${PROJECT_SOURCE_DIR}/docker/packages.txt packages REGEX "^(core|server) +lib[^ ]*-dev ")
list(TRANSFORM packages REPLACE "^[a-z]+ +([^ ]+) .*" "\\1")
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

include(CPack)
