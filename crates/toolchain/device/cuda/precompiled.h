// The main file of the precompiled prelude. Reached through the search path, the prelude is a system header.
#include <prelude.h>
