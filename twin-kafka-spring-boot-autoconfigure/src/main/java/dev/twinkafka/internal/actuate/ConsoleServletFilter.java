package dev.twinkafka.internal.actuate;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Guards the console in an MVC application. It comes after Spring Security. */
public record ConsoleServletFilter(ConsoleGuard guard) implements jakarta.servlet.Filter {

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request instanceof HttpServletRequest http
                && response instanceof HttpServletResponse answer
                && guard.covers(http.getRequestURI())) {
            ConsoleGuard.setHeaders(
                    http.getRequestURI().endsWith("/api/state")
                            ? request.getAttribute("org.springframework.security.web.csrf.CsrfToken")
                            : null,
                    answer::setHeader);
            if (ConsoleGuard.isWriteFromElsewhere(
                    http.getMethod(), http.getRequestURL().toString(), http::getHeader)) {
                answer.setStatus(HttpServletResponse.SC_FORBIDDEN);
                answer.setContentType("application/json");
                answer.getWriter().write(ConsoleGuard.REFUSAL);
                return;
            }
        }
        chain.doFilter(request, response);
    }
}
