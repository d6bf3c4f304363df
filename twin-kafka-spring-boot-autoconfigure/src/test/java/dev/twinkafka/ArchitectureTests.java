package dev.twinkafka;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTests {

    private static final List<String> TOP_DOWN = List.of(
            "autoconfigure", "actuate", "listener", "bridge", "mirror", "publish", "route", "schema", "cluster");

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("twinkafka/test/"))
            .importPackages("dev.twinkafka");

    @Test
    void dependenciesPointOneWay() {
        for (int layer = 1; layer < TOP_DOWN.size(); layer++) {
            String[] above = TOP_DOWN.subList(0, layer).stream()
                    .map(name -> "dev.twinkafka." + name + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage("dev.twinkafka." + TOP_DOWN.get(layer) + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .allowEmptyShould(true)
                    .check(LIBRARY);
        }
    }

    /** What is listed here is kept working in every later release. */
    @Test
    void onlyTheApiIsPublicWithoutBeingMarkedInternal() {
        assertThat(LIBRARY.stream()
                        .filter(type -> type.isTopLevelClass()
                                && type.getModifiers().contains(JavaModifier.PUBLIC)
                                && !type.isAnnotatedWith(Internal.class))
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.endsWith("AutoConfiguration")))
                .containsExactlyInAnyOrder(
                        "Internal",
                        "Side",
                        "BridgeListener",
                        "Bridges",
                        "RouteStatus",
                        "GroupPosition",
                        "KafkaPublisher",
                        "Publication",
                        "SchemaRegistryClient",
                        "RegisteredSchema",
                        "SchemaDefinition",
                        "SchemaReference",
                        "SchemaType",
                        "SchemaException",
                        "SchemaNotFoundException",
                        "RegistryUnavailableException");
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.twinkafka.(**)").should().beFreeOfCycles().check(LIBRARY);
    }

    @Test
    void routesDoNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.twinkafka.route..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.nio.file..", "org.apache.kafka.clients.admin..")
                .allowEmptyShould(true)
                .check(LIBRARY);
    }
}
