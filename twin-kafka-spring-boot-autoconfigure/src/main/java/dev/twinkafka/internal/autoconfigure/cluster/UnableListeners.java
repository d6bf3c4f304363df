package dev.twinkafka.internal.autoconfigure.cluster;

import dev.twinkafka.internal.cluster.settings.Addresses;
import dev.twinkafka.internal.switchover.Containers;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;

/** Says why a listener container could not go on at its next record on another cluster. */
final class UnableListeners {

    private static final Set<String> ON_ASSIGNMENT = Set.of("onPartitionsAssigned", "onFirstPoll");

    private UnableListeners() {}

    static Optional<String> why(MessageListenerContainer container) {
        ContainerProperties properties = container.getContainerProperties();
        if (container.getGroupId() == null) {
            return Optional.of("it has no group whose position could be moved");
        }
        if (Stream.ofNullable(properties.getTopicPartitions())
                .flatMap(Stream::of)
                .anyMatch(partition -> partition.getOffset() != null || partition.getPosition() != null)) {
            return Optional.of("it begins at an initial offset, which it would seek to again on the other cluster");
        }
        if (properties.isMissingTopicsFatal()) {
            return Optional.of(
                    "with missing-topics-fatal it asks the primary for its topics, and would not start while that is dead");
        }
        if (properties.getKafkaConsumerProperties().containsKey(Addresses.KEY)) {
            return Optional.of("it sets bootstrap.servers for itself");
        }
        // By its code, since one that has stored no offsets yet does not seek until it is restarted.
        return Stream.concat(
                        ListenerChain.of(container).filter(ConsumerSeekAware.class::isInstance),
                        Stream.ofNullable(properties.getConsumerRebalanceListener()))
                .filter(UnableListeners::seeksWhenAssigned)
                .findFirst()
                .map(seeker -> ClassUtils.getUserClass(seeker).getName() + " " + Containers.SEEKS);
    }

    private static boolean seeksWhenAssigned(Object listener) {
        List<Class<?>> own = Stream.<Class<?>>iterate(
                        AopUtils.getTargetClass(listener), Objects::nonNull, Class::getSuperclass)
                .filter(type -> !type.getName().matches("(java|org\\.springframework)\\..*"))
                .toList();
        return own.stream()
                        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                        .anyMatch(method -> ON_ASSIGNMENT.contains(method.getName()))
                && (listener instanceof ConsumerSeekAware || own.stream().anyMatch(UnableListeners::callsSeek));
    }

    /** Most rebalance listeners only log. One that seeks out of sight is found when it does. */
    private static boolean callsSeek(Class<?> type) {
        Set<String> called = new HashSet<>();
        try (InputStream code = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            new ClassReader(code)
                    .accept(
                            new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
                                @Override
                                public MethodVisitor visitMethod(
                                        int access,
                                        String name,
                                        String descriptor,
                                        @Nullable String signature,
                                        String @Nullable [] exceptions) {
                                    return new MethodVisitor(api) {
                                        @Override
                                        public void visitMethodInsn(
                                                int opcode,
                                                String owner,
                                                String method,
                                                String descriptor,
                                                boolean isInterface) {
                                            called.add(method);
                                        }

                                        @Override
                                        public void visitInvokeDynamicInsn(
                                                String name, String descriptor, Handle bootstrap, Object... arguments) {
                                            Stream.of(arguments)
                                                    .filter(Handle.class::isInstance)
                                                    .forEach(handle -> called.add(((Handle) handle).getName()));
                                        }
                                    };
                                }
                            },
                            ClassReader.SKIP_DEBUG);
        } catch (IOException hasNoClassFile) {
            return false;
        }
        return called.stream().anyMatch(name -> name.startsWith("seek"));
    }
}
