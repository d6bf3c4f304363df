package dev.twinkafka.shop.invoices;

import java.util.function.Function;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;

/** Writes an invoice for each payment, with Spring Cloud Stream. invoices.yaml binds the function to its topics. */
@SpringBootApplication(proxyBeanMethods = false)
public class InvoicesService {

    record Invoice(int order, int cents) {}

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(InvoicesService.class)
                .properties("spring.config.name=invoices")
                .run(arguments);
    }

    @Bean
    Function<String, Invoice> invoice() {
        return payment -> new Invoice(Integer.parseInt(payment), 250);
    }
}
