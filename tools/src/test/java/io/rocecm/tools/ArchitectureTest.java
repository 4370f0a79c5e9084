package io.rocecm.tools;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/architecture.md that a compiler does not hold us to. */
class ArchitectureTest {
    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.rocecm");
    /** Longer names first, since the model's package lies within the driver's. */
    private static final List<String> MODULES = List.of(
            "ernic.model", "api", "codec", "fsm", "transport", "ernic", "iwarp", "capture", "testkit", "host", "tools");

    private static final Set<String> IMPURE_TYPES = Set.of(
            "java.lang.System",
            "java.lang.Runtime",
            "java.lang.Thread",
            "java.lang.ThreadLocal",
            "java.lang.ProcessBuilder",
            "java.util.Date",
            "java.util.Random",
            "java.util.SplittableRandom",
            "java.util.Timer",
            "java.util.UUID",
            "io.rocecm.api.Scheduler",
            "io.rocecm.api.QueuePairPort");
    /** Ways to a name server, a random source or a wait, through types that are otherwise mere values. */
    private static final Set<String> IMPURE_CALLS = Set.of(
            "getByName",
            "getAllByName",
            "getHostName",
            "getCanonicalHostName",
            "getLocalHost",
            "isReachable",
            "getDefault",
            "random",
            "parallelStream",
            "wait");

    private static final Set<String> CLOCK_CALLS = Set.of(
            "nanoTime",
            "currentTimeMillis",
            "now",
            "system",
            "systemUTC",
            "systemDefaultZone",
            "orTimeout",
            "completeOnTimeout",
            "delayedExecutor");

    @ParameterizedTest(name = "{0} uses only {1}")
    @CsvSource(delimiter = '|', textBlock = """
            api         | api
            codec       | codec
            fsm         | api codec
            transport   | api codec fsm
            ernic       | api codec transport
            ernic.model | api codec transport ernic
            iwarp       | api
            capture     | api codec transport iwarp
            testkit     | api codec fsm transport ernic ernic.model
            host        | api codec transport ernic ernic.model iwarp capture
            tools       | api codec transport ernic ernic.model iwarp capture testkit host
            """)
    void dependenciesPointOneWay(String module, String allowed) {
        List<String> usable = List.of((module + " " + allowed).split(" "));
        classes()
                .that(describe("are in " + module, type -> moduleOf(type).equals(module)))
                .should()
                .onlyDependOnClassesThat(describe(
                        "are in " + usable, type -> moduleOf(type).isEmpty() || usable.contains(moduleOf(type))))
                .check(ALL);
    }

    @Test
    void everyClassIsInAKnownModule() {
        assertThat(ALL).isNotEmpty().noneMatch(type -> moduleOf(type).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"io.rocecm.fsm", "io.rocecm.iwarp.fsm"})
    void aStateMachineHasNoInputOutputClockOrThread(String machine) {
        classes()
                .that()
                .resideInAPackage(machine)
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(
                                "",
                                machine,
                                "io.rocecm.api..",
                                "io.rocecm..codec..",
                                "java.lang",
                                "java.lang.invoke",
                                "java.lang.runtime",
                                "java.util",
                                "java.util.function",
                                "java.util.stream",
                                "java.util.concurrent.atomic",
                                "org.jspecify..")
                        .or(belongToAnyOf(
                                InetAddress.class,
                                Inet4Address.class,
                                Inet6Address.class,
                                InetSocketAddress.class,
                                ByteBuffer.class,
                                Duration.class,
                                // Counters may be read from any thread.
                                ConcurrentHashMap.class,
                                // Only the interface: the caller supplies the source.
                                RandomGenerator.class)))
                .check(ALL);
        noClasses()
                .that()
                .resideInAPackage(machine)
                .should()
                .accessTargetWhere(describe("it leads outside the process or to a clock", ArchitectureTest::isImpure))
                .check(ALL);
    }

    @Test
    void theCommandsPackagesHaveNoCycle() {
        slices().matching("io.rocecm.tools.(*)..").should().beFreeOfCycles().check(ALL);
    }

    @Test
    void theHostIsGivenItsClocks() {
        noClasses()
                .that()
                .resideInAPackage("io.rocecm.host..")
                .should()
                .accessTargetWhere(describe("it reads the wall clock", ArchitectureTest::readsTheWallClock))
                .check(ALL);
    }

    /** The exceptions are the real loop and its workers, the log's rate limit, and code that waits for the real kernel. */
    @Test
    void anEndpointHasOnlyItsLoopsClock() {
        noClasses()
                .that()
                .resideInAnyPackage("io.rocecm.api..", "io.rocecm.transport..", "io.rocecm.iwarp..")
                .and()
                .haveNameNotMatching(".*\\.(ThreadLoop|Workers|Callbacks|BriefPolling|route\\.\\w+)(\\$.*)?")
                .should()
                .accessTargetWhere(describe("it reads the wall clock", ArchitectureTest::readsTheWallClock))
                .check(ALL);
    }

    private static boolean readsTheWallClock(JavaAccess<?> access) {
        return access.getTargetOwner().getName().startsWith("java.") && CLOCK_CALLS.contains(access.getName());
    }

    private static boolean isImpure(JavaAccess<?> access) {
        String owner = access.getTargetOwner().getName();
        return IMPURE_TYPES.contains(owner) || (owner.startsWith("java.") && IMPURE_CALLS.contains(access.getName()));
    }

    /** Empty for a class that is not ours. */
    private static String moduleOf(JavaClass type) {
        String name = type.getBaseComponentType().getName();
        return MODULES.stream()
                .filter(module -> name.startsWith("io.rocecm." + module + "."))
                .findFirst()
                .orElse("");
    }
}
