package dev.tailrace.http;

import static java.util.Objects.requireNonNullElse;

import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.Json;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.regex.Pattern;

/** Decides who may call. It is a Vert.x filter, so that it also covers the routes that Quarkus adds. */
@Singleton
final class AccessFilter {
    private static final Pattern OPEN_PATHS = Pattern.compile("/q/(health(/(live|ready|started))?|metrics)/?");
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);
    private static final int PRIORITY = 1000;

    private final ControlToken token;

    AccessFilter(ControlToken token) {
        this.token = token;
    }

    void register(@Observes Filters filters) {
        filters.register(this::filter, PRIORITY);
    }

    private void filter(RoutingContext context) {
        HttpServerRequest request = context.request();
        // The status page loads only its own files, and no other page may frame it to have its buttons clicked.
        context.response()
                .putHeader("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
                .putHeader("X-Content-Type-Options", "nosniff");
        if (OPEN_PATHS.matcher(context.normalizedPath()).matches()) {
            context.next();
        } else if (isFromAnotherOrigin(request)) {
            refuse(
                    context,
                    Response.Status.FORBIDDEN,
                    "web pages on other origins may not call this service",
                    "call it directly, with curl for example");
        } else if (!token.isSet() && !LOOPBACK_HOST.matcher(host(request)).matches()) {
            // A page whose own name was pointed at 127.0.0.1 counts as the same origin, but it sends that name.
            refuse(
                    context,
                    Response.Status.FORBIDDEN,
                    "with no token set, only localhost and loopback addresses are served",
                    "call it as 127.0.0.1, or set TAILRACE_CONTROL_TOKEN");
        } else if (!token.admits(request.getHeader("Authorization"))) {
            // A browser cannot send a bearer token for a page. It asks for a password, which is the token.
            context.response()
                    .putHeader(
                            "WWW-Authenticate",
                            List.<String>of("Basic realm=\"The control token is the password\"", "Bearer"));
            refuse(
                    context,
                    Response.Status.UNAUTHORIZED,
                    "this call needs the control token",
                    "send the header Authorization: Bearer <token>");
        } else {
            context.next();
        }
    }

    private static boolean isFromAnotherOrigin(HttpServerRequest request) {
        String origin = request.getHeader("Origin");
        String site = request.getHeader("Sec-Fetch-Site");
        boolean foreignOrigin =
                origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host(request));
        boolean foreignSite = site != null && !site.equals("same-origin") && !site.equals("none");
        // Following a link is harmless: the other page cannot read the answer.
        return foreignOrigin || (foreignSite && !request.method().equals(HttpMethod.GET));
    }

    private static String host(HttpServerRequest request) {
        return requireNonNullElse(request.getHeader("Host"), String.valueOf(request.authority()));
    }

    private static void refuse(RoutingContext context, Response.Status status, String detail, String fix) {
        context.response()
                .setStatusCode(status.getStatusCode())
                .putHeader("Content-Type", HttpProblem.MEDIA_TYPE)
                .end(Json.encode(HttpProblem.of(status, detail, null, fix)));
    }
}
