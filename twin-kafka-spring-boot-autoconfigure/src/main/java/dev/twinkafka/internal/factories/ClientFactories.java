package dev.twinkafka.internal.factories;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** Finds the factories that the application uses for one cluster, which it may have declared itself. */
public interface ClientFactories {

    /** Nothing where the application has several and none is the primary one. */
    Optional<ProducerFactory<Object, Object>> producerFactory();

    Optional<ConsumerFactory<Object, Object>> consumerFactory();

    /** Where client metrics go, unless they are switched off. */
    Optional<MeterRegistry> meterRegistry();

    /** The same for all clusters. */
    ClientMeters clientMeters();
}
