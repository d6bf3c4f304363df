<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout belongs to the formatter; these are the rules it cannot see. -->
<module name="Checker">
  <module name="NewlineAtEndOfFile"/>
  <module name="RegexpSingleline">
    <property name="format" value="Thread\.sleep\("/>
    <property name="message" value="Wait on a condition, not on a sleep."/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="ConstantName"/>
    <module name="DefaultComesLast"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="InnerAssignment"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="MissingOverride"/>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="RedundantImport"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="TodoComment">
      <property name="format" value="TODO|FIXME"/>
    </module>
    <module name="TypeName"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="UpperEll"/>
  </module>
</module>
