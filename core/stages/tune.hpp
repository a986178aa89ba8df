#pragma once
#include <cstdlib>
#include <string>
inline double tune(const char* name, double value) {
  const char* given = std::getenv((std::string("T_") + name).c_str());
  return given != nullptr ? std::atof(given) : value;
}
