#pragma once

#include "core/methods/tracking/link_graph.hpp"

namespace cellreel {

/// What speaks against a link once all are made. `training/fit_doubts.py` weighs them on simulated movies.
using LinkClues = std::array<float, 12>;

/// By frame and cell; zeros for a cell without a link.
std::vector<std::vector<LinkClues>> cluesOf(const LinkGraph& graph);

/// The probability that the link is wrong.
double doubtFrom(const LinkClues& clues);

}  // namespace cellreel
