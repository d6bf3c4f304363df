package com.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Sends with both templates, waits for what its listeners hear, and exits with 0 only if all of it is right. */
@SpringBootApplication
public class OutsideApplication {

    public static void main(String[] args) throws Exception {
        try (var context = SpringApplication.run(OutsideApplication.class, args)) {
            context.getBean(Billing.class).check();
        }
    }
}
