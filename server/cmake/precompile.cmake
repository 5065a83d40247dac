# orrery_precompile_headers(TARGET) compiles <orrery/server.hpp> once for all of the target's C++
# files, each of which then starts with it.
function(orrery_precompile_headers target)
  # Only this one, because the names in later headers may be the program's own.
  target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<orrery/server.hpp$<ANGLE-R>>")
endfunction()
