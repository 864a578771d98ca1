# Writes PAGE from TEMPLATE, with the commands and the options that PROGRAM lists.
execute_process(COMMAND ${PROGRAM} --man-page-sections OUTPUT_VARIABLE SECTIONS OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
configure_file(${TEMPLATE} ${PAGE} @ONLY)
# An unchanged page must still be newer than the program, or every build would make it again.
file(TOUCH ${PAGE})
