package dev.twinkafka.internal.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Guards the console in a WebFlux application. It comes after Spring Security. */
public record ConsoleWebFilter(ConsoleGuard guard) implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        ServerHttpResponse response = exchange.getResponse();
        if (!guard.covers(request.getPath().value())) {
            return chain.filter(exchange);
        }
        ConsoleGuard.setHeaders(null, response.getHeaders()::set);
        if (ConsoleGuard.isWriteFromElsewhere(
                request.getMethod().name(), request.getURI().toString(), request.getHeaders()::getFirst)) {
            response.setStatusCode(HttpStatus.FORBIDDEN);
            response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
            return response.writeWith(Mono.just(response.bufferFactory().wrap(ConsoleGuard.REFUSAL.getBytes(UTF_8))));
        }
        Mono<?> token =
                exchange.getAttributeOrDefault("org.springframework.security.web.server.csrf.CsrfToken", Mono.empty());
        return (request.getPath().value().endsWith("/api/state") ? token : Mono.empty())
                .doOnNext(found -> ConsoleGuard.setHeaders(found, response.getHeaders()::set))
                .then(Mono.defer(() -> chain.filter(exchange)));
    }
}
