#pragma once

#include <string>

#include <CLI/CLI.hpp>

#include "formats/names.h"

namespace kiln {

/// Adds an option that sets `target`, an `Enum` or an optional one, by its spelling in any letter case.
template <class Enum, class Target>
CLI::Option* add_named_option(CLI::App& app, const std::string& name, Target& target, const std::string& help) {
    const auto set = [&target](const std::string& text) { target = Enum{*named<Enum>(text)}; };
    return app.add_option_function<std::string>(name, set, help)
        ->transform(CLI::IsMember(names_of<Enum>(), CLI::ignore_case).description(""))
        ->type_name("NAME");
}

}  // namespace kiln
