#pragma once

// OpenGL's headers include this, and it takes two common words for itself.
#include <windows.h>

#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR
