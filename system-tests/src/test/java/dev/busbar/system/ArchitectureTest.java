package dev.busbar.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.GeneralCodingRules.NO_CLASSES_SHOULD_USE_FIELD_INJECTION;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.busbar.harness.Project;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** The rules for modules and packages. */
class ArchitectureTest {

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importPaths(Stream.of("custom-events", "bus-client-starter", "bus-server", "example-service")
                    .map(Project::classes)
                    .toList());

    @Test
    void whatIsSharedKnowsNeitherSideAndTheSidesDoNotKnowEachOther() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.busbar.bus..", "dev.busbar.client..", "dev.busbar.example..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.busbar.server..")
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAnyPackage("dev.busbar.bus..", "dev.busbar.server..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.busbar.client..")
                .check(PRODUCT);
    }

    @Test
    void featuresHaveNoCycles() {
        slices().matching("dev.busbar.(*).(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void nothingDependsOnOneBrokersClient() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework.amqp..",
                        "com.rabbitmq..",
                        "org.springframework.kafka..",
                        "org.apache.kafka..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheGitPackageOpensRepositories() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.busbar.server.git")
                .should()
                .dependOnClassesThat()
                .haveFullyQualifiedName("org.eclipse.jgit.lib.Repository")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }

    @Test
    void dependenciesComeThroughConstructorsAndOutputGoesToTheLog() {
        NO_CLASSES_SHOULD_USE_FIELD_INJECTION.check(PRODUCT);
        NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS.check(PRODUCT);
    }
}
