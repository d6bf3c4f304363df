package dev.twinkafka.faults;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.matcher.ElementMatchers;
import net.bytebuddy.pool.TypePool;
import org.springframework.util.ClassUtils;

/** Changes the product's classes in this JVM, before they are loaded. */
public final class Patches {

    private Patches() {}

    /** Has every plain route rewrite batches wherever it can, and not only while it is behind. */
    static void rewriteAtAnyPace() throws ReflectiveOperationException {
        replace("path.forward.Pace", Map.of("pressed", FixedValue.value(true), "calm", FixedValue.value(false)));
    }

    public static void replace(String internalClass, Map<String, Implementation> bodies)
            throws ReflectiveOperationException {
        ClassFileLocator classes = ClassFileLocator.ForClassLoader.ofSystemLoader();
        TypeDescription type = TypePool.Default.of(classes)
                .describe("dev.twinkafka.internal." + internalClass)
                .resolve();
        DynamicType.Builder<?> patched = new ByteBuddy().redefine(type, classes);
        for (Map.Entry<String, Implementation> body : bodies.entrySet()) {
            if (type.getDeclaredMethods()
                    .filter(ElementMatchers.named(body.getKey()))
                    .isEmpty()) {
                throw new NoSuchMethodException(internalClass + "." + body.getKey());
            }
            patched = patched.method(ElementMatchers.named(body.getKey())).intercept(body.getValue());
        }
        MethodHandles.privateLookupIn(
                        Class.forName(ClassUtils.getPackageName(type.getName()) + ".package-info"),
                        MethodHandles.lookup())
                .defineClass(patched.make().getBytes());
    }
}
