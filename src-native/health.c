/* Exits 0 if the service on this machine answers 200 at /q/health/live, or at /q/health/ARGUMENT. */
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 5, DEFAULT_PORT = 8080 };

/* Docker takes only 0 and 1 from a health check. */
static void give_up(int signal_number) {
    (void) signal_number;
    _exit(EXIT_FAILURE);
}

int main(int count, char **arguments) {
    const char *setting = getenv("TAILRACE_HTTP_PORT");
    int port = setting == NULL ? 0 : atoi(setting);
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port == 0 ? DEFAULT_PORT : port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    signal(SIGALRM, give_up);
    alarm(TIMEOUT_SECONDS);

    int server = socket(AF_INET, SOCK_STREAM, 0);
    char status[sizeof "HTTP/1.0 200"] = "";
    if (connect(server, (struct sockaddr *) &address, sizeof address) != 0
            || dprintf(server, "GET /q/health/%s HTTP/1.0\r\nHost: localhost\r\n\r\n", count > 1 ? arguments[1] : "live") < 0
            || recv(server, status, sizeof status - 1, MSG_WAITALL) < 0) {
        perror("tailrace-health");
        return EXIT_FAILURE;
    }
    puts(status);
    return strstr(status, " 200") == NULL ? EXIT_FAILURE : EXIT_SUCCESS;
}
