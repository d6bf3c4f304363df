package dev.twinkafka.internal.boot3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinkafka.internal.environment.BootLine;
import dev.twinkafka.internal.support.KafkaLine;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.lang.Nullable;

/** The library is compiled against Spring Boot 4. Here all that it names is looked up in Spring Boot 3.5. */
class LinkageTests {

    /** What is never used on Boot 3.5. */
    private static final String ONLY_BOOT_4 =
            ".*(\\.boot4\\..*|Kafka4.*|streams.TopologyTopics|TwinKafkaProperties\\$ClusterKeys)";

    /** Optional modules. Cloud Stream would configure itself into the applications of the other tests. */
    private static final String OPTIONAL =
            "(dev.twinkafka.internal.batches|io.confluent|org.springframework.(cloud|integration)).*";

    private final Set<String> faults = new TreeSet<>();

    @Test
    void everyClassMethodAndFieldThatTheLibraryNamesIsThere() throws Exception {
        assertThat(BootLine.CURRENT).isInstanceOf(Boot3.class);
        assertThat(KafkaLine.KAFKA_4).isFalse();
        List<ClassReader> library = library();
        assertThat(library).hasSizeGreaterThan(500);

        for (ClassReader reader : library) {
            String name = reader.getClassName().replace('/', '.');
            check(name, "its declaration", () -> isComplete(load(name)));
            reader.accept(new References(name), ClassReader.SKIP_DEBUG);
        }

        assertThat(faults).isEmpty();
    }

    /** Boot 3.5 does not read JSpecify's annotation, and would answer 400 where such a parameter is left out. */
    @Test
    void optionalParametersOfEndpointsAreKnownAsSuch() throws Exception {
        List<java.lang.reflect.Parameter> parameters = new ArrayList<>();
        for (ClassReader reader : library()) {
            if (reader.getClassName().endsWith("Endpoint")) {
                Stream.of(load(reader.getClassName()).getMethods())
                        .filter(method -> method.isAnnotationPresent(ReadOperation.class)
                                || method.isAnnotationPresent(WriteOperation.class))
                        .forEach(method -> parameters.addAll(List.of(method.getParameters())));
            }
        }

        assertThat(parameters)
                .anyMatch(parameter -> parameter.isAnnotationPresent(Nullable.class))
                .noneMatch(parameter ->
                        parameter.getAnnotatedType().isAnnotationPresent(org.jspecify.annotations.Nullable.class));
    }

    private static List<ClassReader> library() throws IOException {
        List<ClassReader> readers = new ArrayList<>();
        for (Resource file :
                new PathMatchingResourcePatternResolver().getResources("classpath*:dev/twinkafka/**/*.class")) {
            readers.add(new ClassReader(file.getContentAsByteArray()));
        }
        readers.removeIf(reader -> reader.getClassName().replace('/', '.').matches(ONLY_BOOT_4 + "|.*Tests.*"));
        return readers;
    }

    private interface Lookup {
        boolean succeeds() throws ReflectiveOperationException;
    }

    private void check(String user, String what, Lookup lookup) {
        try {
            if (!lookup.succeeds()) {
                faults.add(user + ": " + what);
            }
        } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
            if (!String.valueOf(e.getMessage()).replaceFirst("^Type ", "").matches(OPTIONAL)) {
                faults.add(user + ": " + what + ": " + e);
            }
        }
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name.replace('/', '.'), false, LinkageTests.class.getClassLoader());
    }

    /** Listing the members loads their types. An interface may have had more methods in an older version. */
    private static boolean isComplete(Class<?> type) {
        Stream.of(type.getDeclaredFields(), type.getDeclaredMethods(), type.getDeclaredConstructors())
                .forEach(Objects::requireNonNull);
        return Modifier.isAbstract(type.getModifiers())
                || Stream.of(type.getMethods()).noneMatch(method -> Modifier.isAbstract(method.getModifiers()));
    }

    private static Stream<Class<?>> withSupertypes(Class<?> type) {
        return Stream.concat(
                Stream.of(type),
                Stream.concat(
                                Stream.<Class<?>>ofNullable(type.isInterface() ? Object.class : type.getSuperclass()),
                                Stream.of(type.getInterfaces()))
                        .flatMap(LinkageTests::withSupertypes));
    }

    private final class References extends ClassVisitor {

        private final String user;

        References(String user) {
            super(SpringAsmInfo.ASM_VERSION);
            this.user = user;
        }

        private void type(String name) {
            check(user, name, () -> load(name) != null);
        }

        private void member(String owner, String name, String descriptor) {
            if (!owner.matches("java/.*|\\[.*|dev/twinkafka/.*Kafka4.*")) {
                check(user, owner + "." + name + descriptor, () -> has(load(owner), name, descriptor));
            }
        }

        private boolean has(Class<?> owner, String name, String descriptor) throws ClassNotFoundException {
            Stream<Member> members = name.equals("<init>")
                    ? Stream.of(owner.getDeclaredConstructors())
                    : withSupertypes(owner)
                            .flatMap(type -> Stream.<Member>of(
                                    descriptor.startsWith("(") ? type.getDeclaredMethods() : type.getDeclaredFields()))
                            .filter(member -> member.getName().equals(name));
            Class<?> caller = load(user);
            return members.anyMatch(member -> descriptorOf(member).equals(descriptor) && mayUse(caller, member));
        }

        private static String descriptorOf(Member member) {
            return member instanceof Method method
                    ? Type.getMethodDescriptor(method)
                    : member instanceof Field field
                            ? Type.getDescriptor(field.getType())
                            : Type.getConstructorDescriptor((Constructor<?>) member);
        }

        private static boolean mayUse(Class<?> caller, Member member) {
            return Modifier.isPublic(member.getModifiers())
                    || member.getDeclaringClass().getName().startsWith("dev.twinkafka.")
                    || (Modifier.isProtected(member.getModifiers())
                            && member.getDeclaringClass().isAssignableFrom(caller));
        }

        @Override
        public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
            if (visible) {
                type(Type.getType(descriptor).getInternalName());
            }
            return null;
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            return new MethodVisitor(api) {
                @Override
                public AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
                    return References.this.visitAnnotation(annotation, visible);
                }

                @Override
                public void visitTypeInsn(int opcode, String type) {
                    type(type);
                }

                @Override
                public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
                    if (type != null) {
                        type(type);
                    }
                }

                @Override
                public void visitFieldInsn(int opcode, String owner, String field, String type) {
                    member(owner, field, type);
                }

                @Override
                public void visitMethodInsn(int opcode, String owner, String method, String type, boolean ofInterface) {
                    member(owner, method, type);
                }

                @Override
                public void visitInvokeDynamicInsn(String method, String type, Handle factory, Object... arguments) {
                    Stream.of(arguments).forEach(this::visitLdcInsn);
                }

                @Override
                public void visitLdcInsn(Object value) {
                    if (value instanceof Handle handle) {
                        member(handle.getOwner(), handle.getName(), handle.getDesc());
                    } else if (value instanceof Type type && type.getSort() == Type.OBJECT) {
                        type(type.getInternalName());
                    }
                }
            };
        }
    }
}
