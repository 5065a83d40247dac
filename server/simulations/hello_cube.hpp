// A cube turns about Y, and carries its child round. It shows a baker, and a system over spans.
#pragma once

namespace orrery {
class Module;
}

namespace hello_cube {

void install(orrery::Module& module);

}  // namespace hello_cube
