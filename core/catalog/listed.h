#pragma once

/// The address of a constant that a format's or a table's own file defines with `extern const`. It declares the
/// constant too, so that one line adds it to the catalog.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LISTED(Type, name)                                                                                             \
    [] {                                                                                                               \
        extern const Type name;                                                                                        \
        return &name;                                                                                                  \
    }()
// NOLINTEND(bugprone-macro-parentheses)
