#include "app/commands.hpp"

int main(int argc, char** argv) { return static_cast<int>(limn::app::run_command_line(argc, argv)); }
