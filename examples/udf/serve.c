// Answers blocks of TabSeparated rows. The driver appends the function, and answer_row.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *rest_of_row;
static void answer_row(void);

static char *cell(void) { return strsep(&rest_of_row, "\t\n"); }

static char *unescape(char *text) {
    static const char letters[] = "bfnrt0", meanings[] = "\b\f\n\r\t";
    char *to = text;
    for (const char *from = text; *from; from++) {
        const char *letter = *from == '\\' ? strchr(letters, *++from) : NULL;
        *to++ = letter ? meanings[letter - letters] : *from;
    }
    *to = 0;
    return text;
}

static void print_text(const char *text) {
    for (; *text; text++) {
        const char *escape = *text == '\n' ? "\\n" : *text == '\t' ? "\\t" : *text == '\r' ? "\\r" : *text == '\\' ? "\\\\" : NULL;
        escape ? fputs(escape, stdout) : putchar(*text);
    }
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        for (long rows = atol(line); rows > 0 && getline(&line, &size, stdin) > 0; rows--) {
            rest_of_row = line;
            answer_row();
            putchar('\n');
        }
        fflush(stdout);
    }
}
