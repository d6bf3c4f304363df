package dev.twinkafka.internal.actuate;

import java.util.Optional;
import org.springframework.boot.actuate.endpoint.SecurityContext;

/** Says whom an order or a move is recorded under. */
final class Users {

    private Users() {}

    static String of(SecurityContext security, String place) {
        return Optional.ofNullable(security.getPrincipal())
                        .map(user -> user.getName() + " in ")
                        .orElse("")
                + place;
    }
}
