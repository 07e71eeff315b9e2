#include "manual.h"

#include <string.h>

static bool takes_path(const option_spec *option)
{
    return option->value == VALUE_INPUT || option->value == VALUE_OUTPUT;
}

/* The words that an option's value may be, if it is not a path. */
static void put_values(const option_spec *option, const char *class_variable)
{
    if (option->value == VALUE_CLASS)
        printf("%s", class_variable);
    if (option->value == VALUE_CHOICE)
        for (const char *c = option->value_name; *c; c++)
            putchar(*c == '|' ? ' ' : *c);
}

static void put_bash_value_case(const option_spec *option)
{
    printf("    --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    if (takes_path(option)) {
        puts(") paths=1 ;;");
        return;
    }
    printf(") words=\"");
    put_values(option, "$classes");
    puts("\" ;;");
}

static void put_bash_command_case(command_id command)
{
    printf("        %s:-*) words=\"", commands[command].name);
    for (option_id option = 0; option < OPTION_COUNT; option++)
        if (command_takes(command, option))
            printf(" --%s", options[option].name);
    puts("\" ;;");
}

void write_bash_completion(const char *class_names)
{
    printf("# bash completion for tracetab, generated from its option table\n"
           "_tracetab() {\n"
           "    local classes=\"%s\"\n"
           "    local current=$2 previous=$3 words='' paths=''\n"
           "    # bash splits --option=value into three words.\n"
           "    [[ $current == = ]] && current=\n"
           "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case $previous in\n",
           class_names);
    for (option_id option = 0; option < OPTION_COUNT; option++)
        if (options[option].value_name)
            put_bash_value_case(&options[option]);

    printf("    *)\n"
           "        local command=${COMP_WORDS[1]}\n"
           "        ((COMP_CWORD == 1)) && command=\n"
           "        case $command:$current in\n"
           "        :*) words=\"--%s --%s",
           options[OPTION_HELP].name, options[OPTION_VERSION].name);
    for (command_id command = 0; command < COMMAND_COUNT; command++)
        printf(" %s", commands[command].name);
    puts("\" ;;");
    for (command_id command = 0; command < COMMAND_COUNT; command++)
        put_bash_command_case(command);
    puts("        *) paths=1 ;;\n"
         "        esac\n"
         "        ;;\n"
         "    esac\n"
         "    COMPREPLY=()\n"
         "    if [[ $paths ]]; then\n"
         "        compopt -o default 2>/dev/null\n"
         "    else\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
         "    fi\n"
         "}\n"
         "complete -F _tracetab tracetab");
}

/* Text inside single quotes, where _arguments gives brackets and colons a meaning. */
static void put_zsh_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            printf("'\\''");
        else if (strchr("[]:\\", *text))
            printf("\\%c", *text);
        else
            putchar(*text == '\n' ? ' ' : *text);
    }
}

static void put_zsh_option(const option_spec *option)
{
    const bool has_value = option->value_name != NULL;
    printf(" \\\n            ");
    if (option->repeats)
        printf("'*'");
    else if (option->letter)
        printf("'(-%c --%s)'", option->letter, option->name);
    if (option->letter)
        printf("{-%c%s,", option->letter, has_value ? "+" : "");
    printf("--%s%s%s'[", option->name, has_value ? "=" : "", option->letter ? "}" : "");
    put_zsh_text(option->help);
    putchar(']');
    if (has_value) {
        putchar(':');
        put_zsh_text(option->value_name);
        printf(takes_path(option) ? ":_files" : ":(");
        put_values(option, "'\"$classes\"'");
        printf("%s", takes_path(option) ? "" : ")");
    }
    putchar('\'');
}

void write_zsh_completion(const char *class_names)
{
    printf("#compdef tracetab\n"
           "# Generated from tracetab's option table.\n"
           "local classes='%s'\n"
           "if ((CURRENT == 2)); then\n"
           "    local -a subcommands=(\n",
           class_names);
    for (command_id command = 0; command < COMMAND_COUNT; command++) {
        printf("        '%s:", commands[command].name);
        put_zsh_text(commands[command].summary);
        puts("'");
    }
    puts("    )\n"
         "    _describe command subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (command_id command = 0; command < COMMAND_COUNT; command++) {
        printf("    %s)\n        _arguments -s -S '*:trace:_files'", commands[command].name);
        for (option_id option = 0; option < OPTION_COUNT; option++)
            if (command_takes(command, option))
                put_zsh_option(&options[option]);
        puts("\n        ;;");
    }
    puts("esac");
}
