package dev.twinkafka.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The installed Chromium and its driver, so that Selenium downloads none. Screenshots go to target/screenshots. */
final class Browser implements AutoCloseable {

    private final ChromeDriver driver;

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(System.getProperty("chromium", "/usr/bin/chromium"))
                .addArguments(
                        "--headless=new",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--hide-scrollbars",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File(System.getProperty("chromedriver", "/usr/bin/chromedriver")))
                        .build(),
                options);
        size(1200, 800);
    }

    void open(String address) {
        driver.get(address);
    }

    void size(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void colours(String scheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    String text(String selector) {
        return driver.findElement(By.cssSelector(selector)).getText();
    }

    String value(String selector) {
        return (String) driver.executeScript("return document.querySelector(arguments[0]).value", selector);
    }

    void forgetSession() {
        driver.manage().deleteAllCookies();
    }

    void awaitGone(String text) {
        patiently().untilAsserted(() -> assertThat(text("body")).doesNotContain(text));
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(200))
                .ignoreExceptions();
    }

    void awaitText(String... texts) {
        awaitIn("body", texts);
    }

    void awaitIn(String selector, String... texts) {
        patiently().untilAsserted(() -> assertThat(text(selector)).contains(texts));
    }

    /** The first link or enabled button with that text; in the dialog, if one is open. */
    void click(String label) {
        String scope = driver.findElements(By.cssSelector("dialog[open]")).isEmpty() ? "//*[@id='app']" : "//dialog";
        By control = By.xpath(
                scope + "//*[self::a or self::button][normalize-space()='" + label + "'][not(@aria-disabled='true')]");
        patiently().untilAsserted(() -> driver.findElement(control).click());
    }

    /** Presses a button that is off, and returns the reason that it gives. */
    String whyOff(String label) {
        patiently()
                .untilAsserted(() -> driver.findElement(
                                By.xpath("//button[@aria-disabled='true'][normalize-space()='" + label + "']"))
                        .click());
        String why = text("dialog");
        click("Close");
        return why;
    }

    void type(String selector, CharSequence... keys) {
        patiently()
                .untilAsserted(
                        () -> driver.findElement(By.cssSelector(selector)).clear());
        driver.findElement(By.cssSelector(selector)).sendKeys(keys);
    }

    int count(String selector) {
        return driver.findElements(By.cssSelector(selector)).size();
    }

    boolean scrollsSideways() {
        return (Boolean) driver.executeScript("return document.documentElement.scrollWidth > innerWidth");
    }

    /** Since the last call: script errors, failed requests and what the Content-Security-Policy stopped. */
    List<String> errors() {
        return driver.manage().logs().get("browser").getAll().stream()
                .map(entry -> entry.getMessage())
                .toList();
    }

    void screenshot(String name) throws IOException {
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
