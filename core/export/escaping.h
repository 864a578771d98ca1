#pragma once

#include <string>
#include <string_view>

/// Makes any text safe to put into CSV, JSON, HTML and XML.
namespace tickscope {

/// Adds RFC 4180 quotes where they are needed, and a leading ' where a spreadsheet would run the text as a formula.
std::string csvText(std::string_view text, char separator = ',');

std::string jsonString(std::string_view text);

/// Escapes a text so that it is safe in HTML and XML, as content and as an attribute's value.
std::string markupText(std::string_view text);

/// The same for a page or a picture, which is for people, and so has only both ends of a very long text.
std::string abridgedMarkup(std::string_view text);

/// Ties each number to the unit after it, so that no line ends between them.
std::string withUnbrokenFigures(std::string_view sentence);

} // namespace tickscope
