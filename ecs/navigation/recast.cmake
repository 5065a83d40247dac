# Links Recast so that it bakes the same meshes on every processor. A system's own build will do on
# x86-64. Elsewhere, compilers fuse its multiplications and additions, which rounds differently, so
# it is compiled here from its source.
set(ORRERY_RECAST_SOURCE "" CACHE PATH "The source of the installed Recast, to compile in place of its library")
orrery_find_library(recast HEADER recastnavigation/Recast.h LIBRARY Recast)

if(NOT ORRERY_RECAST_SOURCE)
  target_link_libraries(orrery_navigation PRIVATE recast)
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    message(WARNING "This system's Recast may bake other navigation meshes than on x86-64, and worlds that "
                    "have one would get other hashes. Set ORRERY_RECAST_SOURCE: see docs/platforms.md.")
  endif()
  return()
endif()

set(installed ${recast_INCLUDE_DIR}/recastnavigation/Recast.h)
execute_process(RESULT_VARIABLE differs
  COMMAND ${CMAKE_COMMAND} -E compare_files ${installed} ${ORRERY_RECAST_SOURCE}/Recast/Include/Recast.h)
if(differs)
  message(FATAL_ERROR "ORRERY_RECAST_SOURCE must be a folder whose Recast/Include/Recast.h is the same as "
                      "${installed}, and ${ORRERY_RECAST_SOURCE} is not.")
endif()
file(GLOB sources ${ORRERY_RECAST_SOURCE}/Recast/Source/*.cpp)
add_library(orrery_recast OBJECT ${sources})
set_target_properties(orrery_recast PROPERTIES UNITY_BUILD OFF)
target_include_directories(orrery_recast PRIVATE ${ORRERY_RECAST_SOURCE}/Recast/Include)
target_compile_options(orrery_recast PRIVATE -ffp-contract=off -fsigned-char -w)
target_sources(orrery_navigation PRIVATE $<TARGET_OBJECTS:orrery_recast>)
target_include_directories(orrery_navigation SYSTEM PRIVATE ${recast_INCLUDE_DIR})
