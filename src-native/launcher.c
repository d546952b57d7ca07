/* Gives the JDK's launcher beside it the environment that ./tailrace gives java in a checkout, and becomes it. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    (void) count;
    /* Java takes the encoding of file names from the locale, which for a service is often ASCII. */
    setenv("LC_ALL", "C.UTF-8", 1);
    /* glibc would keep what RocksDB frees, in up to eight arenas for each core and in blocks of up to 32 MiB. */
    setenv("MALLOC_ARENA_MAX", "2", 0);
    setenv("MALLOC_MMAP_THRESHOLD_", "1048576", 0);
    setenv("MALLOC_TRIM_THRESHOLD_", "4194304", 0);
    const char *options = getenv("TAILRACE_JAVA_OPTIONS");
    if (options != NULL && *options != '\0') {
        /* Of the JVM's variables, only this one overrides the options that are built in. */
        setenv("_JAVA_OPTIONS", options, 1);
    }

    char path[PATH_MAX + sizeof "-jvm"] = "";
    if (readlink("/proc/self/exe", path, PATH_MAX) > 0) {
        arguments[0] = strcat(path, "-jvm");
        execv(path, arguments);
    }
    perror("tailrace");
    return EXIT_FAILURE;
}
