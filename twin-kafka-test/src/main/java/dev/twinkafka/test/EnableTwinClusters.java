package dev.twinkafka.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a Spring test two real clusters on free ports, and points the application at them. Inject
 * {@link TwinClusters} to create topics, or to stop and restart a cluster. The clusters live as long
 * as the application context, so test classes that share a context share them too.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EnableTwinClusters {

    /** Whether to point the application at a local schema registry for each cluster too. */
    boolean registries() default false;

    /** The names of further clusters to start, as under {@code twin-kafka.clusters}. */
    String[] clusters() default {};
}
