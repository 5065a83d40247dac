// Every call of the native library keeps to what IL2CPP compiles without marshalling code, and so
// to what means the same on every runtime and in every code page.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

using Orrery;
using static Check;

static class MarshallingTests {
  const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;

  struct Flagged {
    public bool Flag => flag;
    readonly bool flag;

    public Flagged(bool flag) {
      this.flag = flag;
    }
  }

  public static void OnlyBlittableValuesCross(string header) {
    foreach (Type type in new[] { typeof(string), typeof(char), typeof(Action), typeof(Flagged[]),
                                  typeof(double?), typeof(SafeHandle[]), typeof(object) }) {
      True(!MayCross(type));
    }

    List<MethodInfo> imports = typeof(Client).Assembly.GetTypes()
        .SelectMany(type => type.GetMethods(Any | BindingFlags.Static))
        .Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl)).ToList();
    True(imports.Count > 70);
    string declarations = File.ReadAllText(header);
    foreach (MethodInfo import in imports) {
      ParameterInfo[] parameters = import.GetParameters();
      bool fits = (import.ReturnType == typeof(void) || IsBlittable(import.ReturnType)) &&
                  parameters.All(own => MayCross(own.ParameterType)) &&
                  !parameters.Concat(new[] { import.ReturnParameter }).Any(
                      own => own.Attributes.HasFlag(ParameterAttributes.HasFieldMarshal));
      Equal((import.Name, fits), (import.Name, true));

      // Where the library is linked in, one wrong name fails the whole build.
      Match declared = Regex.Match(declarations, import.Name + @"\(([^)]*)\) ORRERY_NOTHROW");
      string list = declared.Groups[1].Value;
      Equal((import.Name, declared.Success, parameters.Length),
            (import.Name, true, list == "void" ? 0 : list.Split(',').Length));
    }
  }

  static bool MayCross(Type type) =>
      type.IsByRef || type.IsArray ? IsBlittable(type.GetElementType())
                                   : type.IsSubclassOf(typeof(SafeHandle)) || IsBlittable(type);

  static bool IsBlittable(Type type) {
    if (type.IsPrimitive || type.IsEnum) {
      return type != typeof(bool) && type != typeof(char);
    }
    return type.IsValueType && type.IsLayoutSequential && !type.IsGenericType &&
           type.GetFields(Any | BindingFlags.Instance).All(
               field => IsBlittable(field.FieldType) &&
                        !field.Attributes.HasFlag(FieldAttributes.HasFieldMarshal));
  }
}
