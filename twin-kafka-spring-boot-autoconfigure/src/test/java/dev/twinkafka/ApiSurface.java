package dev.twinkafka;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaConstructor;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.twinkafka.test.TwinClusters;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a program can be written against, a line for each thing. */
final class ApiSurface {

    /** Begins the line of a method that users who implement or annotate with its type must supply. */
    static final String REQUIRED = "required ";

    private ApiSurface() {}

    /** The public types of the library and the test kit, with their supertypes and members. */
    static Stream<String> all() {
        return types().flatMap(
                        type -> Stream.concat(linesOf(type), membersOf(type).flatMap(ApiSurface::linesOf)));
    }

    /** The types that a page names or reaches through a method, with those of their members that the same page names. */
    static Stream<String> shownOn(List<DocPage> pages) {
        List<JavaClass> types = types().toList();
        Set<String> lines = new TreeSet<>();
        for (DocPage page : pages) {
            Set<JavaClass> seen = new HashSet<>();
            Deque<JavaClass> reached = types.stream()
                    .filter(type -> type.isTopLevelClass() && page.shows(type.getSimpleName()))
                    .collect(Collectors.toCollection(ArrayDeque::new));
            while (!reached.isEmpty()) {
                JavaClass type = reached.pop();
                if (!types.contains(type) || !seen.add(type)) {
                    continue;
                }
                linesOf(type).forEach(lines::add);
                membersOf(type).forEach(member -> {
                    boolean shown = isShown(member, page);
                    linesOf(member)
                            .filter(line -> shown || line.startsWith(REQUIRED))
                            .forEach(lines::add);
                    if (shown && member instanceof JavaMethod method) {
                        reached.addAll(method.getReturnType().getAllInvolvedRawTypes());
                    }
                });
            }
        }
        return lines.stream();
    }

    private static boolean isShown(JavaMember member, DocPage page) {
        if (member instanceof JavaConstructor) {
            return page.shows("new " + member.getOwner().getSimpleName());
        }
        return member.getOwner().isAnnotation() ? page.showsAttribute(member.getName()) : page.shows(member.getName());
    }

    private static Stream<JavaClass> types() {
        List<URL> locations = new ArrayList<>(Modules.locations());
        locations.add(TwinClusters.class.getProtectionDomain().getCodeSource().getLocation());
        return new ClassFileImporter().importUrls(locations).stream().filter(ApiSurface::isOffered);
    }

    private static Stream<JavaMember> membersOf(JavaClass type) {
        return type.getMembers().stream().filter(ApiSurface::isOffered);
    }

    private static boolean isOffered(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && !type.getPackageName().startsWith("dev.twinkafka.internal")
                && !type.isAnnotatedWith(Internal.class)
                && type.getEnclosingClass().map(ApiSurface::isOffered).orElse(true);
    }

    private static Stream<String> linesOf(JavaClass type) {
        String name = type.getName();
        Stream<String> kinds = Stream.concat(
                Stream.concat(
                                Stream.of(
                                        type.isAnnotation()
                                                ? "annotation"
                                                : type.isInterface()
                                                        ? "interface"
                                                        : type.isEnum()
                                                                ? "enum"
                                                                : type.isRecord() ? "record" : "class"),
                                Stream.of("extendable")
                                        .filter(word -> !type.isInterface()
                                                && !Modifier.isFinal(
                                                        type.reflect().getModifiers())))
                        .map(kind -> kind + " " + name),
                type.getClassHierarchy().stream()
                        .skip(1)
                        .filter(parent ->
                                !parent.getName().matches("java\\.lang\\.(Object|Record|Enum|Throwable|Exception)"))
                        .map(parent -> "extends " + name + " " + parent.getName()));
        return Stream.of(
                        kinds,
                        type.getRawInterfaces().stream().map(parent -> "implements " + name + " " + parent.getName()))
                .flatMap(Function.identity());
    }

    private static boolean isOffered(JavaMember member) {
        return (member.getModifiers().contains(JavaModifier.PUBLIC)
                        || member.getModifiers().contains(JavaModifier.PROTECTED))
                && !member.isAnnotatedWith(Internal.class)
                && !member.reflect().isSynthetic();
    }

    private static Stream<String> linesOf(JavaMember member) {
        String type = member.getOwner().getName();
        String owner = type + (Modifier.isStatic(member.reflect().getModifiers()) ? "." : "#");
        if (member.reflect() instanceof Field field) {
            return Stream.of("field " + owner + field.getName() + " "
                    + field.getGenericType().getTypeName());
        }
        Executable executable = (Executable) member.reflect();
        String parameters = Arrays.stream(executable.getGenericParameterTypes())
                .map(java.lang.reflect.Type::getTypeName)
                .collect(Collectors.joining(", ", "(", ")"));
        String thrown = Arrays.stream(executable.getExceptionTypes())
                .map(error -> " throws " + error.getName())
                .collect(Collectors.joining());
        if (!(executable instanceof Method method)) {
            return Stream.of("new " + type + parameters + thrown);
        }
        String line = owner + method.getName() + parameters + " "
                + method.getGenericReturnType().getTypeName() + thrown;
        return Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null
                ? Stream.of("method " + line, REQUIRED + line)
                : Stream.of("method " + line);
    }

    /** The lines that the release had and are gone, and what is newly required of users of its types. */
    static List<String> breaks(Collection<String> released, Collection<String> current) {
        Stream<String> removed = released.stream()
                .filter(line -> !line.startsWith(REQUIRED) && !current.contains(line))
                .map(line -> "removed: " + line);
        Stream<String> demanded = current.stream()
                .filter(line -> line.startsWith(REQUIRED) && !released.contains(line))
                .filter(line -> Stream.of("interface ", "annotation ", "extendable ")
                        .anyMatch(
                                kind -> released.contains(kind + line.substring(REQUIRED.length(), line.indexOf('#')))))
                .map(line -> "needs a default: " + line);
        return Stream.concat(removed, demanded).toList();
    }
}
