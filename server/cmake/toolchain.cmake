# What runs around the compiler in Orrery's own checkout: the cache, and the check for warnings.
find_program(CCACHE ccache)
if(CCACHE)
  # With paths relative to the checkout, every checkout shares one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

if(ORRERY_WERROR)
  list(PREPEND CMAKE_C_COMPILER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/fail_on_warnings)
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/fail_on_warnings)
endif()
