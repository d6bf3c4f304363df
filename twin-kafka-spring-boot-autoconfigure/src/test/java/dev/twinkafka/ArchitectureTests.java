package dev.twinkafka;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It reads jars through a cache that other tests close")
class ArchitectureTests {

    private static final String INTERNAL = "dev.twinkafka.internal.";

    /** A package may import only from those after it. A package that is not listed counts as its parent. */
    private static final List<String> TOP_DOWN = List.of(
            "boot4",
            "autoconfigure.switchover",
            "autoconfigure.schema",
            "autoconfigure.cluster",
            "autoconfigure.route",
            "autoconfigure.properties",
            "actuate",
            "factories",
            "operations",
            "switchover",
            "runtime",
            "sync",
            "worker",
            "path.forward",
            "path",
            "path.intake",
            "path.failure",
            "path.delivery",
            "path.transform",
            "path.buffer",
            "history",
            "order",
            "topic",
            "checkpoint",
            "status",
            "tracing",
            "listener",
            "publish",
            "route",
            "environment",
            "schema",
            "place",
            "control",
            "log",
            "provenance",
            "problem",
            "cluster",
            "config",
            "support",
            "batches");

    private static final JavaClasses LIBRARY = new ClassFileImporter().importUrls(Modules.locations());

    @Test
    void importsPointDownTheList() {
        assertThat(LIBRARY.stream()
                        .filter(ArchitectureTests::isInternal)
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> isInternal(use.getTargetClass())
                                && layerOf(use.getTargetClass()) < layerOf(use.getOriginClass()))
                        .map(Object::toString))
                .isEmpty();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(INTERNAL);
    }

    private static int layerOf(JavaClass type) {
        return TOP_DOWN.stream()
                .filter(layer -> (type.getPackageName() + ".").startsWith(INTERNAL + layer + "."))
                .max(Comparator.comparingInt(String::length))
                .map(TOP_DOWN::indexOf)
                .orElseThrow(() -> new AssertionError(type.getPackageName() + " has no place in the list"));
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching(INTERNAL + "(**)").should().beFreeOfCycles().check(LIBRARY);
    }

    @Test
    void noPackageIsSplitBetweenJars() {
        assertThat(Modules.locations().stream()
                        .flatMap(module -> new ClassFileImporter()
                                .importUrl(module).stream()
                                        .map(JavaClass::getPackageName)
                                        .distinct()))
                .doesNotHaveDuplicates();
    }

    @Test
    void everyInternalPackageIsMarked() {
        assertThat(LIBRARY.stream()
                        .filter(ArchitectureTests::isInternal)
                        .map(JavaClass::getPackage)
                        .distinct())
                .allMatch(each -> each.isAnnotatedWith(Internal.class));
    }

    @Test
    void onlyTheAutoConfigurationsReachIntoTheInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackages(INTERNAL + ".", "dev.twinkafka.autoconfigure")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(INTERNAL + ".")
                .check(LIBRARY);
    }

    @Test
    void workerSeesLanesAndNeverRecords() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + "worker")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        ".*\\.path\\.(?!PartitionPath$|buffer\\.Lane(\\$.*)?$|buffer\\.(LaneNote|UnsettledCopies|TargetLoss(\\$.*)?)$).*")
                .check(LIBRARY);
    }

    @Test
    void onlyTheAdminCallsAskABroker() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + ".")
                .and()
                .resideOutsideOfPackages(INTERNAL + "cluster.admin", INTERNAL + "cluster.client")
                .should()
                .accessTargetWhere(targetOwner(assignableTo(Admin.class)).and(not(target(name("create")))))
                .check(LIBRARY);
    }

    @Test
    void oneClassAsksAboutGroups() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + ".")
                .and()
                .haveNameNotMatching(".*\\.(GroupCalls|Kafka4Groups)")
                .should()
                .accessTargetWhere(targetOwner(assignableTo(Admin.class)).and(target(nameMatching(".*Group.*"))))
                .check(LIBRARY);
    }

    @Test
    void oneClassReachesSpringsPrivateFields() {
        noClasses()
                .that()
                .doNotHaveSimpleName("SpringInternals")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("DirectFieldAccessor")
                .check(LIBRARY);
    }

    @Test
    void routesAndBuffersDoNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAnyPackage(INTERNAL + "route..", INTERNAL + "path.buffer..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.nio.file..", "org.apache.kafka.clients.admin..")
                .check(LIBRARY);
    }
}
