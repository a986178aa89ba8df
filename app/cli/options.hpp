#pragma once

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"

// Each adds one subcommand, whose options fill `arguments`.
namespace cellreel::cli {

CLI::App* addInfoCommand(CLI::App& app, MovieArguments& arguments);
CLI::App* addRunCommand(CLI::App& app, RunArguments& arguments, Resources& resources);
CLI::App* addPlanCommand(CLI::App& app, RunArguments& arguments);
CLI::App* addBatchCommand(CLI::App& app, BatchArguments& arguments, Resources& resources);
CLI::App* addTeachCommand(CLI::App& app, TeachArguments& arguments, Resources& resources);
CLI::App* addKymographCommand(CLI::App& app, KymographArguments& arguments, Resources& resources);
CLI::App* addBenchCommand(CLI::App& app, BenchArguments& arguments, Resources& resources);

}  // namespace cellreel::cli
