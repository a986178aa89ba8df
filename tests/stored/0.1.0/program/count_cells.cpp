// Segments a movie and prints how many cells each frame has. Usage: count-cells MOVIE
#include <cellreel.hpp>
#include <iostream>

int main(int argc, char** argv) {
  try {
    const cellreel::api::Report report = cellreel::api::run(
        {.movie = argc > 1 ? argv[1] : "demo:nuclei", .recipe = "nuclei", .out = "labels.tif", .table = "cells.csv"});
    for (const std::string& notice : report.notices) std::cerr << notice << '\n';
    for (const double count : report.byFrame.at("count")) std::cout << count << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
