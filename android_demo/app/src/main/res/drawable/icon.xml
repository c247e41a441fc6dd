<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp"
    android:height="48dp"
    android:viewportWidth="48"
    android:viewportHeight="48">
    <path android:fillColor="#8C3B2E" android:pathData="M12,2h24l10,10v24l-10,10h-24l-10,-10v-24z" />
    <path android:fillColor="#F08470" android:pathData="M16,24a8,8 0,1 0,16 0a8,8 0,1 0,-16 0" />
    <path android:pathData="M13,13h22v22h-22z" android:strokeColor="#3CC8FF" android:strokeWidth="2" />
</vector>
