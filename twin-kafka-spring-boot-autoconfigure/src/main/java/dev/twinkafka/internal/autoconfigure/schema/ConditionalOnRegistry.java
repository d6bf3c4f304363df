package dev.twinkafka.internal.autoconfigure.schema;

import dev.twinkafka.cluster.Side;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Conditional;

/** Matches where a cluster has a schema registry. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Conditional(OnRegistryCondition.class)
public @interface ConditionalOnRegistry {

    Side value();
}
