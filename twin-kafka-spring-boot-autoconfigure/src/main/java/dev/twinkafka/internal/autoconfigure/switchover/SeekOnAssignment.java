package dev.twinkafka.internal.autoconfigure.switchover;

import dev.twinkafka.switchover.Switchover;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.util.ClassUtils;

/**
 * Reads a listener's code to tell whether it seeks when it is assigned partitions. Most that hear of an assignment only log.
 * One that seeks out of sight is found when it does.
 */
public final class SeekOnAssignment extends ClassVisitor {

    private static final Pattern MEANS_TO_SEEK =
            Pattern.compile("\\(.*(\\$ConsumerSeekCallback|kafka/clients/consumer/Consumer);.*\\).*");

    /** The names of the methods that each of the listener's own methods calls or refers to. */
    private final Map<String, Set<String>> calls = new HashMap<>();

    private final Set<String> ownClasses = new HashSet<>();

    private SeekOnAssignment() {
        super(SpringAsmInfo.ASM_VERSION);
    }

    public static boolean isIn(Object listener) {
        SeekOnAssignment code = new SeekOnAssignment();
        List<Class<?>> own = Stream.<Class<?>>iterate(
                        AopUtils.getTargetClass(listener), Objects::nonNull, Class::getSuperclass)
                .filter(type -> isApplications(type.getName()))
                .toList();
        own.forEach(type -> code.ownClasses.add(type.getName()));
        for (Class<?> type : own) {
            try (InputStream bytes = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
                new ClassReader(bytes).accept(code, ClassReader.SKIP_DEBUG);
            } catch (IOException e) {
                LoggerFactory.getLogger(Switchover.class)
                        .debug("{} has no class file, so it is only watched for seeks", type.getName());
            }
        }
        Set<String> seen = new HashSet<>();
        return code.reachesSeek("onPartitionsAssigned", seen) || code.reachesSeek("onFirstPoll", seen);
    }

    private static boolean isApplications(String className) {
        return !className.matches("(java|org\\.springframework)\\..*");
    }

    private boolean reachesSeek(String method, Set<String> seen) {
        return method.startsWith("seek")
                || (seen.add(method)
                        && calls.getOrDefault(method, Set.of()).stream().anyMatch(called -> reachesSeek(called, seen)));
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String caller, String signature, @Nullable String generics, String @Nullable [] exceptions) {
        Set<String> called = calls.computeIfAbsent(caller, key -> new HashSet<>());
        return new MethodVisitor(api) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                String className = ClassUtils.convertResourcePathToClassName(owner);
                // Another class of the application that is handed the consumer or the callback is taken to use it.
                boolean handsOn = isApplications(className)
                        && !ownClasses.contains(className)
                        && MEANS_TO_SEEK.matcher(descriptor).matches();
                called.add(handsOn ? "seek" : name);
            }

            @Override
            public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
                Stream.of(arguments)
                        .filter(Handle.class::isInstance)
                        .map(Handle.class::cast)
                        .forEach(handle ->
                                visitMethodInsn(0, handle.getOwner(), handle.getName(), handle.getDesc(), false));
            }
        };
    }
}
